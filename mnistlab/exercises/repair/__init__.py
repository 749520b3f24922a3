"""Looking for one or two small edits that make a wrong answer right. No rule knows an exercise.

`edits` says what an edit is. `expression_slips` and `statement_slips` are the rules, `search` tries
what they propose, and `further_inputs` confirms a repair.
"""
