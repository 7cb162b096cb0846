lib:
	CGO_ENABLED=1 go build -buildvcs=false -trimpath -buildmode=c-shared -o python/linevec/liblinevec.so ./cshared
