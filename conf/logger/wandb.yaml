_target_: plyground.runs.tracking.WandbLogger
project: plyground
entity: null
group: null
tags: []
name: null # the run folder's
notes: null
log_model: false # upload a trained network as an artifact
mode: auto # online if logged in and the server answers; or offline
