project: {type: website}
format:
  html:
    toc: true
    html-math-method: mathml  # maths without a network
website: {sidebar: {style: floating}}
metadata-files: [nbdev.yml, sidebar.yml]
