apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: gateways.gateway.networking.k8s.io
spec:
  target:
    group: gateway.networking.k8s.io
    kind: Gateway
  shape: gateway
  specDefaults:
    "spec.addresses[].type": IPAddress
    spec.allowedListeners.namespaces: {}
    spec.allowedListeners.namespaces.from: None
    "spec.listeners[].allowedRoutes": {}
    "spec.listeners[].allowedRoutes.kinds[].group": gateway.networking.k8s.io
    "spec.listeners[].allowedRoutes.namespaces": {}
    "spec.listeners[].allowedRoutes.namespaces.from": Same
    "spec.listeners[].tls.certificateRefs[].group": ""
    "spec.listeners[].tls.certificateRefs[].kind": Secret
    "spec.listeners[].tls.mode": Terminate
    spec.tls.backend.clientCertificateRef.group: ""
    spec.tls.backend.clientCertificateRef.kind: Secret
    spec.tls.frontend.default.validation.mode: AllowValidOnly
    "spec.tls.frontend.perPort[].tls.validation.mode": AllowValidOnly
  conditions:
    Accepted: required
    InsecureFrontendValidationMode: notice
    Programmed: required
  listenerConditions:
    Accepted: required
    Programmed: required
    ResolvedRefs: required
  fields:
    status.addresses: addresses
    status.attachedListenerSets: max
    "status.listeners[].attachedRoutes": max
    "status.listeners[].supportedKinds": intersection
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: httproutes.gateway.networking.k8s.io
spec:
  target:
    group: gateway.networking.k8s.io
    kind: HTTPRoute
  shape: route
  specDefaults:
    "spec.parentRefs[].group": gateway.networking.k8s.io
    "spec.parentRefs[].kind": Gateway
    spec.rules:
    - {}
    "spec.rules[].backendRefs[].filters[].cors.maxAge": 5
    "spec.rules[].backendRefs[].filters[].requestMirror.backendRef.group": ""
    "spec.rules[].backendRefs[].filters[].requestMirror.backendRef.kind": Service
    "spec.rules[].backendRefs[].filters[].requestMirror.fraction.denominator": 100
    "spec.rules[].backendRefs[].filters[].requestRedirect.statusCode": 302
    "spec.rules[].backendRefs[].group": ""
    "spec.rules[].backendRefs[].kind": Service
    "spec.rules[].backendRefs[].weight": 1
    "spec.rules[].filters[].cors.maxAge": 5
    "spec.rules[].filters[].requestMirror.backendRef.group": ""
    "spec.rules[].filters[].requestMirror.backendRef.kind": Service
    "spec.rules[].filters[].requestMirror.fraction.denominator": 100
    "spec.rules[].filters[].requestRedirect.statusCode": 302
    "spec.rules[].matches":
    - {}
    "spec.rules[].matches[].headers[].type": Exact
    "spec.rules[].matches[].path": {}
    "spec.rules[].matches[].path.type": PathPrefix
    "spec.rules[].matches[].path.value": /
    "spec.rules[].matches[].queryParams[].type": Exact
  conditions:
    Accepted: required
    ResolvedRefs: required
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: securitypolicies.gateway.envoyproxy.io
spec:
  target:
    group: gateway.envoyproxy.io
    kind: SecurityPolicy
  shape: policy
  conditions:
    Accepted: required
---
apiVersion: statusagg.io/v1alpha1
kind: StatusRule
metadata:
  name: deployments.apps
spec:
  target:
    group: apps
    kind: Deployment
  specDefaults:
    spec.replicas: 1
  replicas: spec.replicas
  health:
  - when: conditions.Progressing.reason == ProgressDeadlineExceeded
    verdict: Failing
    reason: ProgressDeadlineExceeded
    message: "{conditions.Progressing.message}"
  - when: conditions.ReplicaFailure.status == True
    verdict: Failing
    reason: ReplicaFailure
    message: "{conditions.ReplicaFailure.message}"
  - when: conditions.Available.status == False and conditions.Progressing.reason in NewReplicaSetCreated, FoundNewReplicaSet, ReplicaSetUpdated
    verdict: Unknown
    reason: RollingOut
    message: "{status.availableReplicas} of {spec.replicas} replicas are available"
  - when: conditions.Available.status == False
    verdict: Failing
    reason: MinimumReplicasUnavailable
    message: "{status.availableReplicas} of {spec.replicas} replicas are available"
  - when: status.updatedReplicas < spec.replicas
    verdict: Unknown
    reason: RollingOut
    message: "{status.updatedReplicas} of {spec.replicas} replicas are updated"
  - when: status.replicas > status.updatedReplicas
    verdict: Unknown
    reason: RollingOut
    message: old replicas are still running
  - when: status.replicas > spec.replicas
    verdict: Unknown
    reason: ScalingDown
    message: has {status.replicas} replicas, and should have {spec.replicas}
  - when: status.availableReplicas < spec.replicas
    verdict: Unknown
    reason: ReplicasUnavailable
    message: "{status.availableReplicas} of {spec.replicas} replicas are available"
  - when: not status.conditions
    verdict: Healthy
  singleWriter: true
  conditions:
    Available: required
    Progressing: optional
    ReplicaFailure: fault
  fields:
    status.availableReplicas: replicas
    status.collisionCount: keep
    status.readyReplicas: replicas
    status.replicas: replicas
    status.terminatingReplicas: drop
    status.unavailableReplicas: replicas
    status.updatedReplicas: replicas
