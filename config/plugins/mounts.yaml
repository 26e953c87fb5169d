apiVersion: apps/v1
kind: Deployment
metadata:
  name: capz-controller-manager
spec:
  template:
    spec:
      containers:
        - name: manager
          volumeMounts:
            - name: plugin-config
              mountPath: /etc/capstan/config
              readOnly: true
            - name: plugins
              mountPath: /etc/capstan/plugins
              readOnly: true
            - name: enc-scripts
              mountPath: /etc/capstan/enc
              readOnly: true
      volumes:
        - name: plugin-config
          configMap:
            name: capz-plugin-config
        # 365 is 0555: a file with no execute bit is skipped.
        - name: plugins
          configMap:
            name: capz-plugins
            defaultMode: 365
            optional: true
        - name: enc-scripts
          configMap:
            name: capz-enc-scripts
            defaultMode: 365
            optional: true
