"""Every public name explains itself in help(), with an example that runs."""

import inspect
import re

import pytest
from printed import run_examples

import dynamics as dy
import phase as ph

PUBLIC = {name: getattr(package, name) for package in (dy, ph) for name in package.__all__}
PUBLIC |= {
    name: member
    for name, member in vars(PUBLIC.pop("examples")).items()
    if inspect.isfunction(member) and member.__module__ == "dynamics.examples"
}
METHODS = {
    member.__qualname__: member
    for kind in filter(inspect.isclass, PUBLIC.values())
    for _, member in inspect.getmembers(kind, inspect.isroutine)
    if ">>>" in (member.__doc__ or "")
}


@pytest.mark.parametrize("name", PUBLIC | METHODS)
def test_the_example_runs_and_every_parameter_is_explained(name, tmp_path, monkeypatch):
    if name == "solve":
        pytest.importorskip("jax")
    monkeypatch.chdir(tmp_path)
    member = (PUBLIC | METHODS)[name]
    text = inspect.cleandoc(member.__doc__)
    failed, attempted = run_examples(text, name)
    assert attempted
    assert not failed
    if inspect.isroutine(member):
        signature = inspect.signature(member)
        assert "numpy._typing" not in str(signature)
        assert "\nReturns\n" in text or signature.return_annotation == "None"
        listed = re.findall(r"\w+", " ".join(re.findall(r"(?m)^[\w*, ]+(?=\n    )", text)))
        assert set(signature.parameters) - {"self"} <= set(listed)
