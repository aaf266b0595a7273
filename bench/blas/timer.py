"""Checks and times cases on one library. It reads them, and writes a line for each, as JSON."""

import json
import statistics
import sys
import time

import numpy as np
from cases import Case
from libraries import ClblastApi, Cublas, Library, Openblas

LEAST_SECONDS = 0.02
TIMINGS = 5


def seconds_of(library: Library, case: Case) -> float:
    arrays = case.arrays()
    memories = [library.upload(values) for values in arrays]
    try:
        call = library.bind(case, memories)
        call()
        result = np.empty_like(arrays[-1])
        library.download(memories[-1], result)
        if not case.is_right(arrays, result):
            raise RuntimeError("the result is wrong")

        def timed(calls: int) -> float:
            start = time.perf_counter()
            for _ in range(calls):
                call()
            library.finish()
            return (time.perf_counter() - start) / calls

        calls = min(int(LEAST_SECONDS / min(timed(1), timed(1))) + 1, 500)
        timed(calls)
        return statistics.median(timed(calls) for _ in range(TIMINGS))
    finally:
        for memory in memories:
            library.release(memory)


def main() -> None:
    kind, path = sys.argv[1:]
    library: Library
    if kind == "cublas":
        library = Cublas()
    elif kind == "openblas":
        library = Openblas(path)
    else:
        library = ClblastApi(path)
    for fields in json.load(sys.stdin):
        answer: dict[str, str | float] = {"device": library.device}
        try:
            answer["seconds"] = seconds_of(library, Case(**fields))
        except RuntimeError as error:
            answer["error"] = str(error)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
