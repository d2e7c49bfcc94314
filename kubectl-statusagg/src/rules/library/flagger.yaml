# Flagger.
rules:
# Initialized is where a canary rests until its first release.
- target: {group: flagger.app, kind: Canary}
  conventions: true
  health:
  - when: status.?phase.orValue('') == 'Initialized'
    verdict: Healthy

# These are configuration, which Flagger reads when a canary refers to it.
- target: {group: flagger.app, kind: MetricTemplate}
  optionalStatus: true
- target: {group: flagger.app, kind: AlertProvider}
  optionalStatus: true

fixtures:
- apiVersion: flagger.app/v1beta1
  kind: Canary
  cases:
  - {verdict: Healthy, status: {phase: Initialized, conditions: [Promoted=True Initialized]}}
  - {verdict: Healthy, status: {phase: Succeeded, conditions: [Promoted=True Succeeded]}}
  - {verdict: Unknown, status: {phase: WaitingPromotion, conditions: [Promoted=Unknown WaitingPromotion]}}
  - {verdict: Failing, status: {phase: Failed, conditions: [Promoted=False Failed]}}
- {apiVersion: flagger.app/v1beta1, kind: MetricTemplate, cases: [{verdict: Healthy}]}
- {apiVersion: flagger.app/v1beta1, kind: AlertProvider, cases: [{verdict: Healthy}]}
