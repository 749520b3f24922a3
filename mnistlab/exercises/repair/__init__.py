"""Looking for a few small edits that make a wrong answer right. No rule knows an exercise.

`edits` says what an edit is, and the three modules of slips are the rules. `watcher` tells them
what a run did, `search` tries what they propose, and `tidying` clears up after it.
"""
