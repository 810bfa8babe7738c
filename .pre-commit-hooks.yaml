- id: memvet-guard
  name: memvet guard
  description: Refuse a commit that loses memory
  entry: memvet guard
  language: rust
  pass_filenames: false
  # A commit that only deletes files gives the framework no file to run on.
  always_run: true
  # The framework would hide the warnings of a hook that passes.
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: memvet-check
  name: memvet check
  description: Refuse a commit while the memory is not healthy
  entry: memvet check
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
