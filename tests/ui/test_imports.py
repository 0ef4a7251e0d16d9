from graphlib import TopologicalSorter

import grimp


def test_the_ui_has_no_circle_of_imports_not_even_for_types():
    graph = grimp.build_graph("hud", exclude_type_checking_imports=False, cache_dir=None)
    modules = graph.find_descendants("hud.ui")
    imports = {module: graph.find_modules_directly_imported_by(module) & modules for module in modules}
    TopologicalSorter(imports).prepare()  # raises, and names the circle
    for module, imported in imports.items():
        if module.startswith("hud.ui.widgets."):
            assert not [name for name in imported if name.startswith(("hud.ui.screens", "hud.ui.app"))]
