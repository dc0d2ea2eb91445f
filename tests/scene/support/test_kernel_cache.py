from scene.support import kernels


def folder_after_editing(monkeypatch, module, edited):
    source = kernels._source
    with monkeypatch.context() as patch:
        patch.setattr(kernels, "_source", lambda name: source(name) + b"#" * (name == edited))
        return kernels._cache_folder.__wrapped__(module)


def test_a_cache_is_renewed_by_the_kernels_that_its_file_can_call_and_by_no_others(monkeypatch):
    module = "pathing.search.best_first"
    before = kernels._cache_folder(module)
    for edited in (module, "pathing.cells.neighbours", "pathing.search.contract", "scene.support.kernels"):
        assert folder_after_editing(monkeypatch, module, edited) != before
    assert folder_after_editing(monkeypatch, module, "pathing.scan.walking") == before
