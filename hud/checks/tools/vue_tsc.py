"""vue-tsc: the TypeScript compiler, taught to read Vue's components."""

from functools import partial

from hud.checks import javascript, node_modules, typescript
from hud.checks.model import Tool

find = partial(typescript.find_for, typescript.VUE)
for_files = partial(typescript.compiler_jobs, "vue-tsc")
locate = partial(node_modules.locate, "vue-tsc", typescript.VUE.checker)

TOOL = Tool("types", (*javascript.SUFFIXES, ".vue"), find, for_files, locate=locate)
