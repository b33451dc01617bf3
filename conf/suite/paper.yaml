# make benchmark-paper: the published recipes on the study's data.
experiments: [pendulum, sliding_block, bouncing_ball, thrown_ball]
grids:
  - models: [ppi_paper]
    experiments: ${experiments}
    styles: [blog]
    overrides: [test_videos=3]
  # The whole schedule is 50,000 steps.
  - models: [paig_paper]
    experiments: ${experiments}
    styles: [blog]
    overrides: ["model.joint_steps=${oc.env:PAPER_STEPS,250}"]
