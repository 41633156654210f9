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
  # A page shows the first menu that lists it.
  sidebar:
  - id: manual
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
          - how-to/structural_models.ipynb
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
          - tutorials/mediation.ipynb
          - tutorials/visits.ipynb
          - tutorials/senate.ipynb
          - tutorials/questionnaires_and_brains.ipynb
          - tutorials/decoding.ipynb
          - tutorials/sparse_regression.ipynb
          - tutorials/brain_behaviour.ipynb
          - tutorials/cortex.ipynb
          - tutorials/one_study.ipynb
      - section: The course
        contents:
          - course.md
          - bmf/00_lesson.ipynb
          - scales/00_lesson.ipynb
          - scales/00_structural_lesson.ipynb
          - sampler/groups/00_lesson.ipynb
          - precision/00_lesson.ipynb
          - ftm/00_lesson.ipynb
          - model.ipynb
          - multilabel/00_lesson.ipynb
          - projection/00_lesson.ipynb
          - cca/00_lesson.ipynb
          - glossary.md
      - {section: Reference, contents: "reference/*"}
      - benchmarks.ipynb
      - departures.md
      - limits.md
  - id: source
    style: floating
    search: true
    collapse-level: 1
    contents:
      - {text: Home, href: index.ipynb}
      - {text: The course, href: course.md}
      - {section: Probit factorization, contents: "bmf/*"}
      - {section: Named scales, contents: "scales/*"}
      - {section: Groups, contents: "sampler/groups/*"}
      - {section: Sparse precision, contents: "precision/*"}
      - {section: Focused topic model, contents: "ftm/*"}
      - {section: The sampler, contents: "sampler/*"}
      - {section: What the draws imply, contents: "posterior/*"}
      - {section: Multilabel decisions, contents: "multilabel/*"}
      - {section: Information projection, contents: "projection/*"}
      - {section: Sparse CCA, contents: "cca/*"}
      - {section: Analyses of a fit, contents: "analysis/*"}
      - section: Plumbing
        contents:
          - {section: Numerics, contents: "core/*"}
          - {section: Storage, contents: "storage/*"}
          - {section: Studies, contents: "data/*"}
          - {section: Readers, contents: "readers/*"}
          - {section: A finished fit, contents: "fitted/*"}
          - {section: JointModel, contents: "joint/*"}
          - {section: "Folds, shuffles and confounds", contents: "validation/*"}
          - {section: Example data, contents: "datasets/*"}
          - {section: Plots, contents: "viz/*"}
          - {section: The report, contents: "report/*"}
          - {section: Command line, contents: "cli/*"}
