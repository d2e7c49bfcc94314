apiVersion: statusagg.io/v1alpha1
kind: Scenario
metadata:
  name: "SCENARIO_NAME"
  labels: {suite: controller}
spec:
  description: A route to a Service that does not exist is accepted, and says that its backend is missing.
  # It runs only for a class with these features, such as TLSRoute. The core ones always count.
  features: [HTTPRoute]
  variables:
    gatewayClass: {description: It is the GatewayClass that your controller serves.}
    port: {default: 80}
  steps:
  # The objects go to a namespace that is the scenario's own.
  - apply:
      objects:
      - apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
        metadata: {name: public}
        spec:
          gatewayClassName: "${gatewayClass}"
          listeners:
          - name: http
            protocol: HTTP
            port: ${port}
            hostname: "*.${namespace}.example.com"
      - apiVersion: gateway.networking.k8s.io/v1
        kind: HTTPRoute
        metadata: {name: rates}
        spec:
          parentRefs: [{name: public}]
          rules: [{backendRefs: [{name: nowhere, port: 8080}]}]

  # This polls until your controller has written it. Name only what matters; lists match in any order.
  - expect:
      object: httproute/rates
      status:
        parents:
        - parentRef: {name: public}
          conditions:
          - {type: Accepted, status: "True"}
          - {type: ResolvedRefs, status: "False", reason: BackendNotFound}
