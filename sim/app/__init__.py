"""Woundlab in a browser. The server keeps nothing: each request brings the link that holds the whole study.

`desk` is what a link holds, and `opening` makes one from a study. `edits`, `scenes` and `spreadsheet` change it.
`controls`, `figures`, `house` and `form` describe its form, from the ruleset's declarations. `answers`, `questions` and
`takeaways` play it, each as a job that `jobs` streams to the page. `server` speaks HTTP.
"""

from .server import serve

__all__ = ["serve"]
