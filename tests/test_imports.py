import graphlib

import grimp


def test_no_module_imports_itself_through_others():
    graph = grimp.build_graph("plyground", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert set(graphlib.TopologicalSorter(imports).static_order()) == graph.modules
