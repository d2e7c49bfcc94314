apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: rates}
spec:
  parentRefs: [{name: public}, {name: internal}]
  rules: [{backendRefs: [{name: rates, port: 8080}]}]
