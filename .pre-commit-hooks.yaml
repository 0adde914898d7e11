- id: sitemapper
  name: sitemapper
  description: Check the links of a built site. Name its folder in `args`.
  language: python
  entry: sitemapper check
  args: [public/]
  pass_filenames: false
  always_run: true
