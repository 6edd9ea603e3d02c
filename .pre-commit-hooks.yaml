- id: derive
  name: derive
  description: Check the derivations in LaTeX, Markdown and notebooks. Fails on a step that is wrong.
  language: python
  entry: derive check --allow-undecided
  files: (?i)\.(tex|md|qmd|rmd|ipynb)$
  # derive uses all cores itself, and one run gives one summary.
  require_serial: true
