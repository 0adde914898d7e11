- id: sitemapper
  name: sitemapper
  description: Check the links of a built site. Name its folder in `args`.
  language: python
  entry: sitemapper check
  args: [public/]
  pass_filenames: false
  always_run: true

- id: sitemapper-markdown
  name: sitemapper (Markdown)
  description: Check the links of the repository's Markdown, with no build. Name another folder in `args`.
  language: python
  entry: sitemapper check --markdown
  args: [.]
  pass_filenames: false
  always_run: true  # removing any file may break a link to it
