"""python -m tests.benchmarks: ratios, each measured side by side in this one run."""

import platform
import tempfile
from pathlib import Path

import click

from tests.benchmarks import (
    ambiguous,
    building,
    export_speed,
    fuzzing,
    protocols,
    rivals,
    scale,
    streams,
    survey,
    tables,
    trees,
)
from tests.differential.peers import NotInstalled

GROUPS = {
    group.__name__.replace("_", "-"): group
    for group in (
        tables.table_uris,
        tables.table_address_lists,
        tables.table_json,
        tables.table_import,
        export_speed.go_validator,
        rivals.everyday_python_abnf,
        rivals.everyday_go_abnf,
        rivals.everyday_abnf_oracle,
        rivals.address_lists,
        rivals.dhall,
        scale.toml,
        scale.nested_json,
        scale.deep_json,
        scale.growth,
        scale.million,
        scale.streaming,
        ambiguous.lists,
        ambiguous.counted,
        streams.counted_body,
        streams.counted_parts,
        protocols.http_requests,
        protocols.imap_envelopes,
        protocols.calendar_events,
        rivals.everyday_trees,
        trees.json_trees,
        trees.toml_trees,
        trees.captures,
        trees.tree_growth,
        rivals.generating,
        fuzzing.served_subject,
        fuzzing.batch_subject,
        rivals.whole_process,
        scale.building,
        building.many_rules,
        building.large_counts,
        survey.rfcs_by_number,
    )
}


@click.command()
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("--chart", metavar="FILE", help="Draw the rows that say 'as fast'.")
def main(groups, chart):
    """Print a Markdown table of all rows, or of the named groups."""
    print(f"CPython {platform.python_version()} on {platform.machine()}\n")
    print("| Work | Against | Ratio | Measured |\n|---|---|---|---|")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in groups or GROUPS:
            try:
                for row in GROUPS[name](Path(scratch)):
                    rows.append(row)
                    print(row, flush=True)
            except NotInstalled as why:
                print(f"| {name} | | not run | {why} |")
    if chart:
        _draw([row for row in rows if not row.is_cost], chart)


def _draw(rows, file):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 0.32 * len(rows) + 0.9), layout="constrained")
    axes = figure.subplots()
    labels = [
        f"{row.work.partition(';')[0]}, against {row.against}".replace("`", "")
        for row in rows
    ]
    ratios = [row.ratio for row in rows]
    colours = ["#3b6ea5" if ratio >= 1 else "#c8682f" for ratio in ratios]
    # Bars start at equal speed, so that a slower row points to the left.
    widths = [ratio - 1 for ratio in ratios]
    bars = axes.barh(labels, widths, left=1, color=colours, log=True)
    axes.bar_label(bars, [row.times for row in rows], padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlim(min(1, *ratios) / 6, 6 * max(1, *ratios))
    axes.set_xlabel("times as fast, from a cold cache unless marked warm")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, dpi=100)


if __name__ == "__main__":
    main()
