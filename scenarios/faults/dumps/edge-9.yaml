# What `kubectl get httproute -o yaml` printed on an edge that cannot be reached from here.
apiVersion: v1
kind: List
items:
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
  metadata: {name: rates, namespace: "${namespace}", generation: 4}
  spec:
    parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: public}]
    rules:
    - matches: [{path: {type: PathPrefix, value: /}}]
      backendRefs: [{group: "", kind: Service, name: rates, port: 8080, weight: 1}]
  status:
    parents:
    - parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: public}
      controllerName: example.com/edge
      conditions:
      - type: Accepted
        status: "False"
        reason: NotAllowedByListeners
        message: no listener allows it
        observedGeneration: 4
        lastTransitionTime: "2024-05-01T10:00:00Z"
