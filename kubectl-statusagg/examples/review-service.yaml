# The backend that edge-2 lacks in scripts/demo. The tutorial applies it.
apiVersion: v1
kind: Service
metadata: {name: review}
spec: {ports: [{name: web, port: 8080}]}
---
# The demo runs no pods, so the endpoint is an address that is reserved for documentation.
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: review, labels: {kubernetes.io/service-name: review}}
addressType: IPv4
ports: [{name: web, port: 8080}]
endpoints: [{addresses: [192.0.2.10], conditions: {ready: true}}]
