"""The trusted rules: what each operator means in normal form, and the cited theorems with their hypotheses."""
