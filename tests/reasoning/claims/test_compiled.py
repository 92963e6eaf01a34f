from benefitgraph.reasoning.claims.batch import findings_alone
from benefitgraph.reasoning.claims.kernel import compiled
from checking import frame, line, plan_of, rule


def test_kept_code_is_used_only_while_it_is_whole(tmp_path, monkeypatch):
    assert findings_alone(plan_of([rule(max_units=1)]), frame([line(), line()])).height == 1
    whole = compiled._code_file().read_bytes()
    monkeypatch.setattr(compiled, "_code_file", lambda: tmp_path / "code")
    assert compiled._kept_code() is None
    for content, is_used in ((whole, True), (whole[:-1], False), (b"", False)):
        (tmp_path / "code").write_bytes(content)
        assert (compiled._kept_code() is not None) == is_used
