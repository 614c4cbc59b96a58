# Checkpoints, each epoch's export, the stop on NaN and the progress bar are always on.
# To add one: +callbacks.mine._target_=my_package.MyCallback
{}
