"""The costs as a Markdown table."""

from collections.abc import Iterator, Mapping, Sequence

from .cost import Cost
from .feature import Feature

HEAD = """\
Each cell is seconds / CPU seconds / peak MB.

| Feature | Size | Command | Python | HTTP | Baseline | Beside the baseline | Grows too fast |
|---|--:|--:|--:|--:|--:|---|---|"""
_COLUMNS = {"command": "command", "python": "Python", "http": "HTTP", "baseline": "baseline"}
# Sorting, caches and chance make a job cost somewhat more than its share.
_LEEWAY, _FLAT_LEEWAY = 1.3, 2.0
_NOISE_SECONDS = 0.1

Costs = Mapping[str, Sequence[Cost]]


def rows(feature: Feature, sizes: Sequence[int], costs: Costs) -> Iterator[str]:
    """`costs` has one for each size, by way."""
    for place, size in enumerate(sizes):
        at_size = {way: found[place] for way, found in costs.items()}
        cells = [
            feature.name,
            f"{size:,} {feature.unit}" if feature.unit else "",
            *(_cell(at_size[way]) if way in at_size else "" for way in _COLUMNS),
            _comparison(feature, at_size),
            "; ".join(_too_fast(feature, size / sizes[0], costs)) if place else "",
        ]
        yield f"| {' | '.join(cells)} |"


def _cell(cost: Cost) -> str:
    times = (f"{s:.{4 if s < 0.1 else 2}f}" for s in (cost.seconds, cost.cpu_seconds))
    return " / ".join([*times, f"{cost.peak_bytes / 1e6:,.0f}"])


def _comparison(feature: Feature, costs: Mapping[str, Cost]) -> str:
    """A baseline's imports are not timed, so Python is the like of it."""
    ours = next((way for way in ("python", "command", "http") if way in costs), None)
    if not ours or "baseline" not in costs:
        return ""
    ratio = costs["baseline"].seconds / costs[ours].seconds
    return f"{_COLUMNS[ours]}: {ratio:.1f} times as fast as {feature.baseline_name}"


def _too_fast(feature: Feature, growth: float, costs: Costs) -> Iterator[str]:
    """By CPU time, which other programs disturb least."""
    allowed = _FLAT_LEEWAY if feature.is_flat else growth * _LEEWAY
    for way, (small, large) in costs.items():
        if way == "baseline":
            continue
        least = max(small.cpu_seconds, _NOISE_SECONDS / feature.repeats)
        growths = {"CPU": large.cpu_seconds / least, "memory": large.peak_bytes / small.peak_bytes}
        for what, times in growths.items():
            if times > allowed:
                yield f"**{_COLUMNS[way]} {what} ×{times:.1f}**"
