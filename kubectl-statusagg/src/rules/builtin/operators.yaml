# Specs of StatusRules.
- target: {group: gateway.envoyproxy.io, kind: Backend}
  conditions: {Accepted: required}
  # Envoy Gateway swaps type and reason when it rejects a Backend.
  readAs:
    Invalid: {type: Accepted, status: "False", reason: Invalid}

- target: {group: operator.tigera.io, kind: Installation}
  conditions: {Ready: required, Progressing: progress}
  # The operator writes its defaults into the spec.
  allowExtraSpec: true
  initConditions: [Ready]

- target: {group: operator.tigera.io, kind: TigeraStatus}
  conditions: {Available: required, Progressing: progress}
