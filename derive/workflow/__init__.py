"""derive in an author's tools: settings, baselines, rechecking on save, the language server and the pytest plugin."""
