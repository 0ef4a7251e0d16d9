"""pi, which takes an extension in JavaScript: hooks/pi.js."""
