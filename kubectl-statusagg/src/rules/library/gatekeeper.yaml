# Gatekeeper.
rules:
# Each of Gatekeeper's pods reports in `byPod`, on templates, constraints and mutators alike.
- target: {group: "*.gatekeeper.sh", kind: "*"}
  stale: >-
    has(metadata.generation) &&
    status.?byPod.orValue([]).exists(pod, pod.?observedGeneration.orValue(0) != metadata.generation) &&
    !status.byPod.exists(pod, pod.?observedGeneration.orValue(0) == metadata.generation && size(pod.?errors.orValue([])) > 0)
  health:
  - when: status.?byPod.orValue([]).exists(pod, size(pod.?errors.orValue([])) > 0)
    verdict: Failing
    reason: Rejected
    message: "{status.byPod[].errors[].message}"
  - when: >-
      size(status.?byPod.orValue([])) > 0 && status.byPod.all(pod, pod.?enforced.orValue(true)) &&
      status.?created.orValue(kind != 'ConstraintTemplate')
    verdict: Healthy
  - {verdict: Unknown, reason: NotEnforced, message: is not in force on every pod}
  fields: {status.byPod: leastHealthy}

fixtures:
- apiVersion: templates.gatekeeper.sh/v1
  kind: ConstraintTemplate
  cases:
  - {verdict: Healthy, metadata: &second {generation: 2}, status: {created: true, byPod: [&current {id: a, observedGeneration: 2}]}}
  - {verdict: Unknown, metadata: *second, status: {created: true, byPod: [*current, {id: b, observedGeneration: 1}]}}
  - {verdict: Unknown, metadata: *second, status: {byPod: [*current]}}
  - {verdict: Failing, metadata: *second, status: {created: true, byPod: [{<<: *current, errors: [{message: bad Rego}]}]}}
- apiVersion: constraints.gatekeeper.sh/v1beta1
  kind: K8sRequiredLabels
  cases:
  - {verdict: Healthy, metadata: *second, status: {totalViolations: 3, byPod: [{<<: *current, enforced: true}]}}
  - {verdict: Unknown, metadata: *second, status: {byPod: [{<<: *current, enforced: false}]}}
