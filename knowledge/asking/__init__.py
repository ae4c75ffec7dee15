"""Ask: a model writes a short answer from the top search results, and its quotations are checked.

Start with `service`, which every caller goes through. `sources` and `prompt` build the model's
input, `writing` calls the model, and `claims` and `quotations` check its reply. `answers` turns the
stored result into what `pages`, `api` and `tool` show.
"""
