"""`python -m benchmarks.chart`: score against seconds, from reports of `python -m benchmarks`."""

import json
from collections import defaultdict
from pathlib import Path

import click
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

Point = tuple[int, float, float]  # epochs, seconds and quality


def read_points(reports: list[Path], job: str) -> dict[str, list[Point]]:
    points = defaultdict(list)
    for path in reports:
        report = json.loads(path.read_text())
        for row in report["summary"]:
            if row["job"] == job and row["quality"] is not None:
                epochs = report["jobs"][job]["settings"]["epochs"]
                points[row["tool"]].append((epochs, row["seconds"], row["quality"]))
    return {tool: sorted(each) for tool, each in points.items()}


@click.command(context_settings={"show_default": True})
@click.argument("reports", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--job", default="skipgram-100")
@click.option("-o", "--output", required=True, help="A picture's name.")
def main(reports: list[Path], job: str, output: str) -> None:
    """Draw a line for each tool through REPORTS, made with --json, --sets and --epochs."""
    if not (tools := read_points(reports, job)):
        raise click.ClickException(f"no report has a score for {job}")
    figure = Figure(figsize=(7.2, 3.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    for (tool, points), marker in zip(tools.items(), "osD^vP*X", strict=False):
        _, seconds, scores = zip(*points, strict=True)
        (line,) = axes.plot(seconds, scores, marker=marker, label=tool)
        for epochs, *place in points:
            offset = {"xytext": (-8, 6), "textcoords": "offset points"}
            axes.annotate(str(epochs), (place[0], place[1]), color=line.get_color(), **offset)  # type: ignore[arg-type]
    axes.set(xscale="log", xlabel="seconds, from text to saved vectors", ylabel="quality")
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter=ScalarFormatter())
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.margins(0.06, 0.12)
    axes.grid(alpha=0.3)
    axes.legend(title="numbers are epochs", loc="lower right")
    figure.savefig(output)


if __name__ == "__main__":
    main()
