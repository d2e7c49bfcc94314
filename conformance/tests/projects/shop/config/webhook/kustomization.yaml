resources:
- manifests.yaml
