apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- name: mcache-v1.kb.io
  admissionReviewVersions: [v1]
  clientConfig:
    service: {name: webhook-service, namespace: system, path: /mutate-shop-example-com-v1-cache}
  failurePolicy: Fail
  sideEffects: None
  rules:
  - {apiGroups: [shop.example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [caches]}
