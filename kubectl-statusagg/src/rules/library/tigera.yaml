# The Tigera operator.
rules:
- target: {group: operator.tigera.io, kind: Installation}
  conditions: {Ready: required, Progressing: progress}
  # The operator writes its defaults into the spec.
  allowExtraSpec: true
  initConditions: [Ready]

- target: {group: operator.tigera.io, kind: TigeraStatus}
  conditions: {Available: required, Progressing: progress}
  # Its conditions carry the generation of the resource that the component belongs to.
  compareGenerations: false

fixtures:
- apiVersion: operator.tigera.io/v1
  kind: Installation
  cases:
  - {verdict: Healthy, status: {conditions: [Ready=True, Progressing=False, Degraded=False]}}
  - {verdict: Failing, status: {conditions: [Ready=True, Degraded=True PodFailure]}}
- apiVersion: operator.tigera.io/v1
  kind: TigeraStatus
  cases:
  - {verdict: Healthy, metadata: {generation: 1}, status: {conditions: [Available=True@7]}}
  - {verdict: Unknown, status: {conditions: [Available=True, Progressing=True]}}
