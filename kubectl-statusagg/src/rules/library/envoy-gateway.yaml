# Envoy Gateway. Its policies are known by the shape of their status.
rules:
- target: {group: gateway.envoyproxy.io, kind: Backend}
  conditions: {Accepted: required}
  # Envoy Gateway swaps type and reason when it rejects a Backend.
  readAs:
    Invalid: {type: Accepted, status: "False", reason: Invalid}

fixtures:
- apiVersion: gateway.envoyproxy.io/v1alpha1
  kind: Backend
  cases:
  - {verdict: Healthy, status: {conditions: [Accepted=True]}}
  - {verdict: Failing, status: {conditions: [Invalid=False Accepted]}}
