# Add to .gitlab-ci.yml, and set two masked CI/CD variables: ANTHROPIC_API_KEY, and GITLAB_TOKEN
# (a project access token with the Developer role and the api scope).
# Clear "Protect variable" on both: a protected variable, the default, is absent from merge request pipelines.
# On GitLab.com a project access token needs Premium or Ultimate. On Free, use a personal access token of a
# separate account with the Developer role.
forereview:
  image: python:3.14
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  needs: []
  interruptible: true
  variables:
    # GitLab caches only paths in the checkout, and .git is the only directory there that a commit cannot write to.
    FOREREVIEW_CACHE_DIR: $CI_PROJECT_DIR/.git/forereview-cache
  cache:
    key: forereview-$CI_MERGE_REQUEST_IID
    paths: [.git/forereview-cache]
    when: always
  script:
    - pip install git+https://github.com/OWNER/forereview@REF
    - forereview ci --report gitlab=gl-code-quality.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality.json
