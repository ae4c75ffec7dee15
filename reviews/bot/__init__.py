"""ocr-web's own pull-request reviewer. See docs/bot.md.

Start with `visiting`, which handles one pull request from start to finish. In this package a
"request" is a pull request, and a "visit" is one round of work on it.

- `switching`, `queueing` and `working` switch the bot, queue its jobs and run them.
- `listing`, `due` and `commands` decide whether a pull request is to be reviewed.
- `review/` reviews one commit, and `telling/` posts the result to the forge.
- `verdicts` turns fixes and dismissals into verdicts.
- `web/` has the pages and API routes.
"""
