"""Scripts that measure ocr-web's accuracy and speed. They are not part of the installed product.

`docs/measurements.md` has their results, and the command for each. Run one from the top of a
checkout, as `python -m benchmarks.NAME`. A benchmark works in a temporary data folder, unless you
give it a folder yourself.

For speed, start with `scale`, which lists its parts and runs them. Each accuracy benchmark is a
module named after its subject, such as `verdicts` or `relevance`. `harness`, `serving`, `history`
and `demanding_files` are shared helpers.
"""
