resources: [app.yaml]
configMapGenerator:
  - name: settings
    literals: [MODE=base, WORKERS=4]
