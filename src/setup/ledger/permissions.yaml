# What an agent may do where. The most specific glob decides, but `excluded` always wins.
version: 1
mode: assisted # or `safe` (trusted notes are read-only), or `autonomous`
zones:
  trusted: # read, and propose changes
    - "**"
  agent: # read and write
    - MEMORY
    - "Agent/**"
  scratch:
    - "Agent/Scratch/**"
  excluded: # neither read nor write
    - ".obsidian/**"
    - "**/Private/**"
overrides: []
