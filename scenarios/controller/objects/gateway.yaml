apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public}
spec:
  gatewayClassName: "${gatewayClass}"
  listeners:
  - name: http
    protocol: HTTP
    port: ${port}
    hostname: "*.public.${namespace}.example.com"
