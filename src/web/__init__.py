"""The local web app: play, analyse, review and watch runs. docs/web.md describes it."""
