"""Build output, caches, logs and dependencies: what a tool makes again, or nobody misses."""

import os

# Nobody keeps work of their own in one of these.
_TOOL_FOLDERS = frozenset(
    """
    node_modules bower_components jspm_packages web_modules .pnpm-store .pnpm .npm .yarn .deno .next .nuxt
    .output .svelte-kit .angular .astro .docusaurus .expo .turbo .nx .vite .vite-temp .vercel .netlify .swc
    .nitro .vinxi .tanstack .react-router .contentlayer .open-next .wxt .nyc_output .rollup.cache .webpack
    storybook-static playwright-report blob-report test-results lcov-report allure-results allure-report
    __pycache__ __pypackages__ .venv site-packages .tox .nox .eggs .hypothesis .pytype .pyre .pixi
    .pdm-build .ipynb_checkpoints .benchmarks htmlcov pip-wheel-metadata cython_debug .doctrees .direnv
    .gradle .kotlin .cxx .externalnativebuild .bloop .bsp .metals testresults .vs .build .swiftpm
    deriveddata pods .dart_tool .symlinks cmakefiles _deps .deps .libs vcpkg_installed zig-out
    dist-newstyle .stack-work elm-stuff _build _opam .elixir_ls _site .bundle .yardoc .terraform
    .serverless .aws-sam cdk.out .cache .tmp .temp __macosx __generated__
    """.split()
)
_TOOL_FOLDER_ENDINGS = (".egg-info", ".dist-info", ".dsym")
_CACHE_ENDINGS = ("_cache", "-cache", ".cache", "cache_dir")
# A project may keep source under these names too.
_OUTPUT_FOLDERS = frozenset(
    """
    build builds dist target out obj bin classes coverage cover cache caches log logs tmp temp venv
    generated gen compiled bundle bundles staticfiles wheels wheelhouse sdist eggs develop-eggs
    """.split()
)
_OUTPUT_WORDS = ("build", "dist", "coverage", "bazel", "venv", "generated")
# These are as often the project's own, so they count only where git ignores them.
_OUTPUT_IF_IGNORED = frozenset(
    """
    vendor deps lib lib64 es esm cjs umd types typings pkg public site debug release x64 x86 env carthage
    packs packs-test reports javadoc apidocs
    """.split()
)
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "build.ninja")
_FILES = frozenset(
    """
    .ds_store thumbs.db desktop.ini .gitkeep .keep .gitignore nohup.out a.out core tags .coverage
    coverage.xml coverage.json coverage.out cover.out coverage.txt coverage.html lcov.info junit.xml
    nosetests.xml .eslintcache .stylelintcache .dmypy.json .testmondata package-lock.json pnpm-lock.yaml
    bun.lockb .pnp.cjs .pnp.loader.mjs .terraform.lock.hcl next-env.d.ts expo-env.d.ts _version.py manifest
    cmakecache.txt cmake_install.cmake compile_commands.json config.status .flutter-plugins
    .flutter-plugins-dependencies .rspec_status .byebug_history tfplan
    """.split()
)
_FILE_ENDINGS = tuple(
    """
    .log .tmp .temp .pid .lock .sock .swp .swo ~ .orig .rej .cache .retry .stackdump .prof .profraw
    .cpuprofile .heapsnapshot .gcda .gcno .gcov .lcov .cover .coverprofile .pyc .pyo .pyd .whl .egg .mo .o
    .obj .a .lo .la .so .dylib .dll .lib .exe .pdb .ilk .d .gch .pch .ko .elf .rlib .wasm .node .class .jar
    .war .ear .aar .apk .aab .ipa .dex .beam .hi .elc .gem .nupkg .vsix .map .tsbuildinfo .min.js .min.css
    .bundle.js .snap.new .pb.go _pb2.py _pb2.pyi _pb2_grpc.py .g.dart .freezed.dart .tfplan .aux .toc .lof
    .lot .fls .fdb_latexmk .synctex.gz .bbl .blg .bcf .nav .snm .dvi
    """.split()
)
_FILE_PARTS = (".log.", ".so.", ".coverage.", ".generated.", ".gen.")
# A file's ending, and those of the sources beside it that it is made from.
_MADE_FROM = {
    ".js": (".ts", ".tsx", ".coffee"),
    ".d.ts": (".ts", ".tsx", ".js"),
    ".css": (".scss", ".sass", ".less"),
    ".c": (".pyx", ".y", ".l"),
    ".cpp": (".pyx",),
    ".pdf": (".tex", ".typ", ".md"),
    ".out": (".tex",),
    ".html": (".md", ".rst", ".adoc", ".qmd"),
    ".bak": ("",),
}
_COMPILED_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # and Mach-O, thin and fat


def is_tool_folder(name: str) -> bool:
    name = name.lower()
    is_hidden_cache = name.startswith(".") and name.endswith(_CACHE_ENDINGS)
    return name in _TOOL_FOLDERS or name.endswith(_TOOL_FOLDER_ENDINGS) or is_hidden_cache


def looks_like_output(folder: str) -> bool:
    """By its name, as `dist-ssr` does, or by a file that its tool has left in it."""
    name = os.path.basename(folder).lower().lstrip("._")
    words = name.replace("_", "-").split("-")
    if name in _OUTPUT_FOLDERS or name.endswith(_CACHE_ENDINGS) or any(w in _OUTPUT_WORDS for w in words):
        return True
    return any(os.access(f"{folder}/{marker}", os.F_OK) for marker in _MARKERS)


def is_output_if_ignored(name: str) -> bool:
    return name.lower() in _OUTPUT_IF_IGNORED


def is_named_as_output(name: str) -> bool:
    """Of a file."""
    name = name.lower()
    return name in _FILES or name.endswith(_FILE_ENDINGS) or any(part in name for part in _FILE_PARTS)


def was_built(file: str) -> bool:
    """A compiled program, or a file whose source lies beside it. It must be a regular file."""
    for ending, sources in _MADE_FROM.items():
        stem = file.removesuffix(ending)
        if stem != file and any(os.path.isfile(stem + source) for source in sources):
            return True
    try:
        with open(file, "rb") as content:
            return content.read(4) in _COMPILED_STARTS
    except OSError:
        return False
