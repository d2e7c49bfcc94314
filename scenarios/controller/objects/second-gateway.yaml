apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: internal}
spec:
  gatewayClassName: "${gatewayClass}"
  listeners:
  - name: http
    protocol: HTTP
    port: ${port}
    hostname: "*.internal.${namespace}.example.com"
