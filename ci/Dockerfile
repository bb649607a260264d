# From the root of the repository: docker build -f ci/Dockerfile -t redquake .
FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /source
COPY . .
RUN mvn -B -ntp -q -pl harness -am -Dmaven.test.skip -Darchive.skip package

FROM eclipse-temurin:25-jre
COPY --from=build /source/harness/target/dist/redquake /opt/redquake
ENV PATH=/opt/redquake/bin:$PATH
RUN mkdir /runs && chown 1000:1000 /runs
USER 1000:1000
WORKDIR /runs
ENTRYPOINT ["redquake"]
CMD ["--help"]
