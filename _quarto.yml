# `make docs` stages the notebooks and this file in _proc/, and renders them there.
project:
  type: website
  output-dir: _site
format:
  html:
    css: site.css
    toc: true
    grid: {body-width: 920px, margin-width: 200px}  # lines of code have 100 columns
    code-copy: true
    html-math-method: mathml  # maths without a network
website:
  title: mindmodels
  page-navigation: true
  sidebar:
    style: floating
    search: true
    collapse-level: 1
    contents:
      - {text: Home, href: index.ipynb}
      - tour.ipynb
      - section: How to
        contents:
          - how-to/own_files.ipynb
          - how-to/coming_from_r.ipynb
          - how-to/command_line.ipynb
          - how-to/convergence.ipynb
          - how-to/pick_a_model.ipynb
          - how-to/new_people.ipynb
          - how-to/blocks.ipynb
          - how-to/sites_and_norms.ipynb
          - how-to/brain_regions.ipynb
          - how-to/scales.ipynb
          - how-to/scores.ipynb
          - how-to/covariates.ipynb
          - how-to/groups.ipynb
          - how-to/styles.ipynb
          - how-to/guards.ipynb
          - how-to/imputation.ipynb
          - how-to/short_forms.ipynb
          - how-to/networks.ipynb
          - how-to/brain_links.ipynb
          - how-to/saving.ipynb
          - how-to/cluster.ipynb
      - section: Case studies
        contents:
          - tutorials/validation.ipynb
          - tutorials/visits.ipynb
          - tutorials/senate.ipynb
          - tutorials/questionnaires_and_brains.ipynb
          - tutorials/decoding.ipynb
          - tutorials/sparse_regression.ipynb
          - tutorials/brain_behaviour.ipynb
          - tutorials/cortex.ipynb
          - tutorials/one_study.ipynb
      - {section: "1. Probit factorization", contents: "bmf/*"}
      - {section: "2. Sparse precision prior", contents: "precision/*"}
      - {section: "3. Focused topic model", contents: "ftm/*"}
      - section: "1 to 3 as one model"
        contents:
          - {section: The sampler, contents: "sampler/*"}
          - {section: "Groups", contents: "sampler/groups/*"}
          - {section: What the draws imply, contents: "posterior/*"}
          - {section: A finished fit, contents: "fitted/*"}
          - {section: Named scales, contents: "scales/*"}
          - {section: JointModel, contents: "joint/*"}
      - {section: "4. Multilabel decisions", contents: "multilabel/*"}
      - {section: "5. Information projection", contents: "projection/*"}
      - {section: "6. Sparse CCA", contents: "cca/*"}
      - {section: Analyses of a fit, contents: "analysis/*"}
      - section: Inside
        contents:
          - {section: Numerics, contents: "core/*"}
          - {section: Storage, contents: "storage/*"}
          - {section: Studies, contents: "data/*"}
          - {section: Readers, contents: "readers/*"}
          - {section: "Folds, shuffles and confounds", contents: "validation/*"}
          - {section: Example data, contents: "datasets/*"}
          - {section: Plots, contents: "viz/*"}
          - {section: The report, contents: "report/*"}
          - {section: Command line, contents: "cli/*"}
      - {section: Reference, contents: "reference/*"}
      - benchmarks.ipynb
      - departures.md
      - limits.md
