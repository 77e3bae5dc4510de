---
base: &base
  t: 30
servers:
  # why
  mine:
    <<: *base
    text: |
      x
hooks:
  Stop:
  - a: 1
  - [b, {c: 2}]
