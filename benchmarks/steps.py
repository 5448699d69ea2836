"""Where the time goes: each step's share of one run on the BBC's articles, from a cold cache."""

import gc
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import options, show, split_of

from corefweave import Document, load
from corefweave.components.state import State
from corefweave.results.concluding import conclude
from corefweave.results.resolution import Resolution
from corefweave.results.result import Request

if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--articles", type=int, help="take only the first few")
    arguments = parser.parse_args()
    articles = split_of("bbc", "dev", arguments.data_dir)[: arguments.articles]
    model, ends = load(arguments.model)._pipeline, {}
    gc.set_threshold(100_000, 20, 20)  # as the command does
    with TemporaryDirectory() as scratch:
        runtime, started = model.runtime([Path(scratch)], Path(scratch), None), time.perf_counter()
        state = State.start((Document(id=d.id, text=d.text) for d in articles), model.language)
        ends["words"] = time.perf_counter()
        state = state.screened()
        ends["boilerplate and languages"] = time.perf_counter()
        for name in model.components:
            state = model.run(state, runtime, [name])
            ends[name] = time.perf_counter()
        result = Resolution(conclude(state, [d.id for d in articles], model.scope, Request()))
        assert result.stories
        ends["records"] = time.perf_counter()
        result.save(Path(scratch, "out"))
        ends["files"] = time.perf_counter()
    starts, whole = [started, *ends.values()], ends["files"] - started
    steps = zip(ends.items(), starts, strict=False)
    show("percent", {name: 100 * (end - start) / whole for (name, end), start in steps})
