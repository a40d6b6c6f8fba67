"""Material balance: its speed at the usual size and beyond, and how many planted losses it finds."""

from benchmarks.harness import Bench, Click
from sample_data.balance import simulate
from steadyline.balance.stages import Line
from steadyline.dataset import Dataset
from steadyline.paths import ASSETS
from steadyline.workflow import balance

STAGES = ASSETS / "sample_data" / "balance-stages.toml"
LINES, USUAL = 10, 188


def run(bench: Bench) -> None:
    settings = balance.Settings(Line.from_toml(STAGES.read_bytes()).stages)
    _accuracy(bench, settings)
    for batches in sorted({max(rows // len(settings.stages), USUAL) for rows in bench.sizes}):  # a row a stage
        data = Dataset.from_frame(simulate(batches, bench.seed).frame, time="Time", batch="Batch")
        command = "balance", "FILE", "--stages", STAGES, "--out", bench.folder / "balance"
        what = f"balance, {batches:,} batches x 5 stages"
        bench.feature(what, data, settings, command, Click("balance", "Check the balance"))


def _accuracy(bench: Bench, settings: balance.Settings) -> None:
    found = planted = 0
    false_shares = []
    for line in range(LINES):
        truth = simulate(USUAL, bench.seed + line, loss_rate=0.03)
        table = balance.run(Dataset.from_frame(truth.frame, batch="Batch"), settings).tables["batches"]
        alarms = set(table.filter("alarm").select("batch", "stage").rows())
        found, planted = found + len(alarms & truth.losses), planted + len(truth.losses)
        false_shares.append(100 * len(alarms - truth.losses) / (table.height - len(truth.losses)))
    bench.record(f"planted 1 % losses found at their stage, {LINES} lines of {USUAL}", found, f"of {planted}", "all")
    bench.record("false alarms, mean", sum(false_shares) / LINES, "%", "1 or less")
    bench.record("false alarms, worst line", max(false_shares), "%", "1 or less")
