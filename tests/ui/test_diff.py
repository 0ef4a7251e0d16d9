from hud.ui.details import code

PATCH = """\
diff --git a/old/app.py b/old/app.py
deleted file mode 100644
index 1111111..0000000
--- a/old/app.py
+++ /dev/null
@@ -1 +0,0 @@
--- a comment in SQL
diff --git a/app.py b/app.py
old mode 100644
new mode 100755
diff --git a/an empty file b/an empty file
new file mode 100644
index 0000000..e69de29
"""


def test_every_line_stands_under_its_own_file():
    lines = ["".join(text for text, _ in paragraph.line) for paragraph in code.diff(PATCH)]
    assert [line for line in lines if line] == [
        *("old/app.py", "deleted file mode 100644", "@@ -1 +0,0 @@", "--- a comment in SQL"),
        *("app.py", "old mode 100644", "new mode 100755"),
        *("an empty file", "new file mode 100644"),
    ]
