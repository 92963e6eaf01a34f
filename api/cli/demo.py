"""`benefitgraph demo`."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from ..facade import BenefitGraph
from ..workspace import DEFAULT_STORE
from . import extract
from .rule_views import show_rules
from .serve import DEFAULT_PORT, Port, run_server
from .terminal import progress, show

SAMPLES = Path(__file__).parents[1] / "samples"
POLICY = "demo"


def demo(
    context: typer.Context,
    folder: Annotated[
        Path,
        typer.Option(metavar="DIR", help="Where to put the samples, the store and the report."),
    ] = Path("benefitgraph-demo"),
    serve: Annotated[
        bool, typer.Option("--serve", help="Then serve the workbench, with this content.")
    ] = False,
    port: Port = DEFAULT_PORT,
) -> None:
    """Run the whole job on a sample policy and sample claims.

    The demo has a store of its own, unless --store names one.
    """
    from ...reasoning.claims.outputs.writing import write_findings
    from . import check_views

    folder.mkdir(parents=True, exist_ok=True)
    for sample in SAMPLES.glob("*.*"):
        if not (folder / sample.name).exists():
            shutil.copyfile(sample, folder / sample.name)
    store = context.obj["store"] or folder / DEFAULT_STORE
    graph = BenefitGraph(store, author=context.obj["author"], progress=progress)

    _step(f"1. Extract the rules of {folder / 'policy.pdf'}")
    show(extract.summary(graph.extract(folder / "policy.pdf", POLICY), POLICY).partition("\n")[0])

    _step("2. Read them beside the policy's words, and accept them")
    graph.rules.accept(POLICY)
    show_rules(graph, graph.rules.of(POLICY))

    _step(f"3. Check {folder / 'claims.csv'}")
    result = graph.check(folder / "claims.csv", POLICY)
    write_findings(result, folder / "report.html")
    check_views.show_findings(result, None)
    check_views.say_summary([result], [result.summary()], folder / "report.html")

    if serve:
        from ..workbench.demo import furnish

        _step("4. Open the workbench")
        furnish(graph, POLICY, folder)
        run_server(store, context.obj["author"], port=port)
        return

    _step("What to try next")
    if named := context.obj["store"]:
        place = named if "://" in str(named) else Path(named).absolute()
        show(f"  export BENEFITGRAPH_STORE={shlex.quote(str(place))}")
    for line in (
        f"cd {shlex.quote(str(folder))}",
        "benefitgraph query frequency-limits",
        "benefitgraph query rules-for-code D1110",
        f"benefitgraph check claims.csv --policy {POLICY} --out findings.xlsx",
        "benefitgraph serve",
        "benefitgraph extract YOUR-POLICY.pdf --policy mine",
    ):
        show(f"  {line}")


def _step(title: str) -> None:
    show(f"\n{title}\n", bold=True, underline=True)
