"""The YAML that authors write: reading it within limits, and writing values back as YAML.

| File | Job |
|---|---|
| `document.py` | reads a file into records, with the line and the remedy of each problem |
| `loader.py` | turns YAML into values, within limits |
| `parser.py` | stands in for libyaml, where PyYAML was built without it |
| `writing.py` | writes values and cases as YAML |
| `arrays.py`, `csv_frames.py` | build the value of an `!array`, a `!series` or a `!frame` |
| `array_sources.py` | finds how a case would write an array, a series or a frame |

PyYAML's parsing is overridden only in `loader.py` and `parser.py`.
"""
