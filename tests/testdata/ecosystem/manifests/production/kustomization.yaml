resources: [../base]
namespace: shop
namePrefix: production-
labels:
  - pairs: {tier: front}
    includeSelectors: true
images: [{name: web, newTag: "2.1"}]
replicas: [{name: web, count: 5}]
configMapGenerator:
  - name: settings
    behavior: merge
    literals: [MODE=production]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        template:
          spec:
            containers:
              - name: web
                resources: {limits: {memory: 64Mi}}
  - target: {kind: Service}
    patch: '[{"op": "replace", "path": "/spec/ports/0/port", "value": 8080}]'
